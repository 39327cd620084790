/* The STM32F4Discovery's STM32F407: an 8 MHz crystal through the PLL, and USART2 on PA2 and PA3,
 * which need a serial adapter. */
#include "cortex_m.h"

#define USART2_SR REGISTER32(0x40004400)
#define USART2_DR REGISTER32(0x40004404)
#define USART2_BRR REGISTER32(0x40004408)
#define USART2_CR1 REGISTER32(0x4000440C)
#define GPIOA_MODER REGISTER32(0x40020000)
#define GPIOA_PUPDR REGISTER32(0x4002000C)
#define GPIOA_AFRL REGISTER32(0x40020020)
#define RCC_CR REGISTER32(0x40023800)
#define RCC_PLLCFGR REGISTER32(0x40023804)
#define RCC_CFGR REGISTER32(0x40023808)
#define RCC_AHB1ENR REGISTER32(0x40023830)
#define RCC_AHB2ENR REGISTER32(0x40023834)
#define RCC_APB1ENR REGISTER32(0x40023840)
#define FLASH_ACR REGISTER32(0x40023C00)
#define RNG_CR REGISTER32(0x50060800)

enum { CR_HSEON = 1 << 16, CR_HSERDY = 1 << 17, CR_PLLON = 1 << 24, CR_PLLRDY = 1 << 25 };
enum { PLL_FROM_HSE = 1 << 22, PLL_RESERVED = 1 << 29 };
enum { CFGR_SW_PLL = 2, CFGR_SWS = 0xC, CFGR_SWS_PLL = 8 };
enum { CFGR_APB1_OVER_4 = 5 << 10, CFGR_APB2_OVER_2 = 4 << 13 };
enum { ACR_LATENCY = 7, ACR_PRFTEN = 1 << 8, ACR_ICEN = 1 << 9, ACR_DCEN = 1 << 10 };
enum { AHB1_GPIOA = 1, APB1_USART2 = 1 << 17, AHB2_RNG = 1 << 6, CR_RNGEN = 4 };
enum { SR_RXNE = 0x20, SR_TXE = 0x80, CR1_RE = 4, CR1_TE = 8, CR1_UE = 1 << 13 };

/* The PLL multiplies 1 MHz by N, to between 192 and 432 MHz. The core has that over P. */
#define PLL_P (CB_CLOCK_HZ >= 96000000 ? 2 : CB_CLOCK_HZ >= 48000000 ? 4 : 8)
#define PLL_N (CB_CLOCK_HZ / 1000000 * PLL_P)
#define PLL_Q ((PLL_N + 47) / 48)

static void start_clock(void)
{
    RCC_CR |= CR_HSEON;
    WAIT_UNTIL(RCC_CR & CR_HSERDY);
    RCC_PLLCFGR =
        PLL_RESERVED | PLL_Q << 24 | PLL_FROM_HSE | (PLL_P / 2 - 1) << 16 | PLL_N << 6 | 8;
    RCC_CR |= CR_PLLON;
    WAIT_UNTIL(RCC_CR & CR_PLLRDY);
    RCC_CFGR = CFGR_APB1_OVER_4 | CFGR_APB2_OVER_2;
    RCC_CFGR |= CFGR_SW_PLL;
    WAIT_UNTIL((RCC_CFGR & CFGR_SWS) == CFGR_SWS_PLL);
}

void board_init(void)
{
    RCC_AHB1ENR |= AHB1_GPIOA; /* early, since a peripheral needs some cycles to wake */
    RCC_APB1ENR |= APB1_USART2;
    RCC_AHB2ENR |= AHB2_RNG;
    FLASH_ACR = CB_WAIT_STATES | ACR_PRFTEN | ACR_ICEN | ACR_DCEN;
    WAIT_UNTIL((FLASH_ACR & ACR_LATENCY) == CB_WAIT_STATES);
    start_clock();
    RNG_CR = CR_RNGEN; /* masked code reads it, and leaves starting it to the harness */

    GPIOA_AFRL |= 0x77 << 8;        /* PA2 and PA3: alternate function 7, */
    GPIOA_MODER |= 2 << 4 | 2 << 6; /* which they now serve, */
    GPIOA_PUPDR |= 1 << 6;          /* with the input pulled up */
    USART2_BRR = (CB_CLOCK_HZ / 4 + BAUD / 2) / BAUD;
    USART2_CR1 = CR1_UE | CR1_TE | CR1_RE;
}

uint8_t hal_get(void)
{
    WAIT_UNTIL(USART2_SR & SR_RXNE);
    return USART2_DR;
}

void hal_put(uint8_t byte)
{
    WAIT_UNTIL(USART2_SR & SR_TXE);
    USART2_DR = byte;
}
